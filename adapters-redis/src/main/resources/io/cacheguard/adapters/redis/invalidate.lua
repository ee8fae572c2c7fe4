-- KEYS: the roster; then ticket and entry, for each key
-- ARGV: those of announce(); then each key's slot
-- Result: that of announce(); then the mark before and after, for each key
local count = (#KEYS - 1) / 2
local marks = {}
for i = 1, count do
  marks[i] = mark(ARGV[#ARGV - count + i], true)
  redis.call('DEL', KEYS[2 * i], KEYS[2 * i + 1])
end
local result = announce(#ARGV - count)
result[5] = marks
return result
