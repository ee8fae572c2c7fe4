-- KEYS: the locks
-- ARGV: the hold time in ms; then the owner's token, for each lock
-- Result: 1 if the lock is that owner's, as it already is when the command is replayed, or else 0, for each lock
local result = {}
for i, key in ipairs(KEYS) do
  local owned = redis.call('SET', key, ARGV[i + 1], 'NX', 'PX', ARGV[1]) or redis.call('GET', key) == ARGV[i + 1]
  result[i] = owned and 1 or 0
end
return result
