-- KEYS: the entries
-- Result: the stored bytes or nil, for each entry
local result = redis.call('MGET', unpack(KEYS))
for i = 1, #KEYS do
  result[i] = unwrap(result[i])
end
return result
