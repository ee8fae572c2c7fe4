-- ARGV: the log's size; the node; its lease in microseconds, 0 to only ask or -1 to leave; its roster id and number
-- Result: the roster's id, its last number, the time, the members, the epochs by cache, the missed announcements
local size, node, lease = tonumber(ARGV[1]), ARGV[2], tonumber(ARGV[3])
local known, applied = tonumber(ARGV[4]) == roster.id, tonumber(ARGV[5])
if lease ~= 0 then
  roster.members[node] = { ends = now + lease, applied = known and applied or 0 }
end
local epochs, missed = {}, {}
for cache, epoch in pairs(roster.epochs) do
  epochs[#epochs + 1] = { cache, epoch }
end
if known and roster.head - applied <= size then
  for number = applied + 1, roster.head do
    missed[#missed + 1] = redis.call('HGET', key, 'log:' .. number % size)
  end
end
local result = { roster.id, roster.head, now, members(), epochs, missed }
save()
return result
