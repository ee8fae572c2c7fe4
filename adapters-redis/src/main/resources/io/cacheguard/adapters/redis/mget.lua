-- KEYS: any keys
-- Result: the bytes or nil, for each key
return redis.call('MGET', unpack(KEYS))
