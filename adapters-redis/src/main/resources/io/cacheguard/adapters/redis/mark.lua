-- ARGV: 1 to move the marks or 0 to read them; then the slots
-- Result: the roster's id; then the mark before and after, for each slot
local result = {}
for i = 2, #ARGV do
  local before = tonumber(redis.call('HGET', key, 'mark:' .. ARGV[i])) or roster.id
  local after = before
  if ARGV[1] == '1' then
    after = math.max(now, before + 1)
    redis.call('HSET', key, 'mark:' .. ARGV[i], after)
  end
  result[i - 1] = { before, after }
end
return { roster.id, result }
