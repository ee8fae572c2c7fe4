-- KEYS: the recent clears
-- ARGV: 'begin' or 'end', a writer and a key prefix; or 'last', a writer, a key and how many microseconds to look back; or 'keeps'
-- Result: the server and its time; then the end of the key's last clear, or whether values are kept past their expiry, or 0
local action, answer = ARGV[1], 0
if action == 'last' then
  answer = lastClear(KEYS[1], ARGV[3], now - ARGV[4], now + LONGEST_PAUSE, ARGV[2])
elseif action == 'keeps' then
  answer = redis.call('ZSCORE', KEYS[1], KEEPS) and 1 or 0
else
  remember(KEYS[1], ARGV[2] .. ARGV[3], action == 'begin' and now + LONGEST_PAUSE or now)
end
return { server, now, answer }
