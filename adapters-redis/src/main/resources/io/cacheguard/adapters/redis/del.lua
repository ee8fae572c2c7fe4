-- KEYS: the keys to delete
return { redis.call('DEL', unpack(KEYS)) }
