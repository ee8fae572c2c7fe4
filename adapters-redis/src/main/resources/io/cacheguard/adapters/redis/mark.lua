-- ARGV: 1 to move the marks or 0 to read them; then the slots
-- Result: the roster's id; then the mark before and after, for each slot
local result = {}
for i = 2, #ARGV do
  result[i - 1] = mark(ARGV[i], ARGV[1] == '1')
end
return { roster.id, result }
