-- KEYS: entry and ticket, for each fill
-- ARGV: the signal channel; then the ticket, the bytes and their TTL in ms (0 to store nothing), for each fill
-- Result: 1 if the ticket was current and is now spent, or else 0, for each fill
local result, tickets = {}, {}
for i = 1, #KEYS / 2 do
  local ticket, bytes, ttl = ARGV[3 * i - 1], ARGV[3 * i], ARGV[3 * i + 1]
  tickets[i], result[i] = ticket, 0
  if unwrap(redis.call('MGET', KEYS[2 * i])[1]) == ticket then
    if ttl ~= '0' then
      redis.call('SET', KEYS[2 * i - 1], wrap(bytes), 'PX', ttl)
    end
    result[i] = redis.call('DEL', KEYS[2 * i])
  end
end
redis.call('PUBLISH', ARGV[1], table.concat(tickets, ' '))
return result
