-- KEYS: a key that leads the client to the master, and is not touched
-- ARGV: the pattern; the cursor; the COUNT of a SCAN, or 0 for KEYS
-- Result: the server's id, the next cursor, the keys
if ARGV[3] == '0' then
  return { server, '0', redis.call('KEYS', ARGV[1]) }
end
local page = redis.call('SCAN', ARGV[2], 'MATCH', ARGV[1], 'COUNT', ARGV[3])
return { server, page[1], page[2] }
