-- KEYS: entry and ticket, for each claim. A ticket's key holds 'ID HOLDER END': who has the head start, and until which ms.
--   A '+' follows once it has been claimed again.
-- ARGV: a nonce; then for each claim the ticket's lifetime in ms, 1 to replace stored bytes or else 0, and the holder and
--   the ms of a head start
-- Result: the stored bytes or nil, and 'ID HOLDER', 'ID ' or nil, for each claim
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
-- With the time in its id, a replayed command cannot bring a revoked ticket back.
local nonce = ARGV[1] .. '-' .. time[1] .. '-' .. time[2] .. '-'
local result = redis.call('MGET', unpack(KEYS))
local made = {}
for i = 1, #KEYS, 2 do
  local key, lifetime, replacing = KEYS[i + 1], ARGV[2 * i], ARGV[2 * i + 1] == '1'
  local ticket = made[key] or unwrap(result[i + 1])
  result[i], result[i + 1] = unwrap(result[i]), false
  if replacing or not result[i] then
    local id, holder, ends = string.match(ticket or '', '^(%S+) (%S*) (%d+)')
    if id then
      redis.call('SET', key, wrap(id .. ' ' .. holder .. ' ' .. ends .. '+'), 'PX', math.max(redis.call('PTTL', key), lifetime))
      result[i + 1] = id .. ' ' .. (tonumber(ends) > now and holder or '')
    else
      result[i + 1] = nonce .. i .. ' ' .. ARGV[2 * i + 2]
      made[key] = string.format('%s %d', result[i + 1], now + ARGV[2 * i + 3])
      redis.call('SET', key, wrap(made[key]), 'PX', lifetime)
    end
  end
end
return result
