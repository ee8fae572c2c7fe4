-- The start of every roster script: reads the roster, or begins a new one.
-- KEYS: the roster, a hash of 'state', 'log:<number modulo the log's size>' and 'mark:<slot>'
local key = KEYS[1]
-- A Redis that is out of memory lets a script go on writing once it has begun with a deletion.
redis.call('HDEL', key, '')
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local packed = redis.call('HGET', key, 'state')
local roster = packed and cmsgpack.unpack(packed)

local function save()
  roster.time = now
  redis.call('HSET', key, 'state', cmsgpack.pack(roster))
end

local function begin()
  redis.call('DEL', key)
  roster = { id = now, head = 0, server = server, members = {}, epochs = {}, clearedCaches = 0 }
  save()
end

-- Gives the name, the rest of the lease and the applied number of each member, and forgets those whose lease is over.
local function members()
  local list = {}
  for node, member in pairs(roster.members) do
    if member.ends > now then
      list[#list + 1] = { node, member.ends - now, member.applied }
    else
      roster.members[node] = nil
    end
  end
  return list
end

if not roster or roster.server ~= server or now < roster.time then
  begin()
end

