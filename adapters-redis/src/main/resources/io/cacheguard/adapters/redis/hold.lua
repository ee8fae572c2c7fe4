-- KEYS: the locks
-- ARGV: how many ms to keep them, 0 to release them; then the owner's token, for each lock
-- Result: 1 if the lock was still that owner's, or else 0, for each lock
local result = {}
for i, key in ipairs(KEYS) do
  result[i] = redis.call('GET', key) == ARGV[i + 1] and redis.call('PEXPIRE', key, ARGV[1]) or 0
end
return result
