-- KEYS: the entry of each fill; then the ticket of each
-- ARGV: the signal channel; then the ticket, the bytes and their TTL in ms (0 to store nothing), for each fill
-- Result: 1 if the ticket was current and is now spent, or else 0, for each fill
local count = #KEYS / 2
local stored = redis.call('MGET', unpack(KEYS, count + 1))
local result, spent, awaited = {}, {}, {}
for i = 1, count do
  local key, id, bytes, ttl = KEYS[count + i], ARGV[3 * i - 1], ARGV[3 * i], ARGV[3 * i + 1]
  local ticket = not spent[key] and unwrap(stored[i]) or ''
  result[i] = string.sub(ticket, 1, #id + 1) == id .. ' ' and 1 or 0
  if result[i] == 1 then
    if ttl ~= '0' then
      redis.call('SET', KEYS[i], wrap(bytes), 'PX', ttl)
    end
    spent[key], spent[#spent + 1] = true, key
  end
  if result[i] == 0 or string.sub(ticket, -1) == '+' then
    awaited[#awaited + 1] = id
  end
end
if #spent > 0 then
  redis.call('DEL', unpack(spent))
end
if #awaited > 0 then
  redis.call('PUBLISH', ARGV[1], table.concat(awaited, ' '))
end
return result
