-- KEYS: entry and ticket, for each claim
-- ARGV: a nonce; then the ticket's lifetime in ms, and 1 to replace stored bytes or else 0, for each claim
-- Result: the stored bytes or nil, and the ticket or nil, for each claim
local time = redis.call('TIME')
local result = redis.call('MGET', unpack(KEYS))
local made = {}
for i = 1, #KEYS, 2 do
  local key, lifetime, replacing = KEYS[i + 1], ARGV[i + 1], ARGV[i + 2] == '1'
  result[i], result[i + 1] = unwrap(result[i]), unwrap(result[i + 1])
  if result[i] and not replacing then
    result[i + 1] = false
  else
    local known = made[key]
    -- With the time in it, a replayed command cannot bring a revoked ticket back.
    made[key] = made[key] or result[i + 1] or (ARGV[1] .. '-' .. i .. '-' .. time[1] .. '-' .. time[2])
    if not (known or result[i + 1]) or redis.call('PTTL', key) < tonumber(lifetime) then
      redis.call('SET', key, wrap(made[key]), 'PX', lifetime)
    end
    result[i + 1] = made[key]
  end
end
return result
