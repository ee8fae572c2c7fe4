-- How entries and tickets are stored where a server can be replaced unnoticed: behind the start of its id, so that no
-- other server believes them.
local stamp = string.sub(server, 1, 12)

local function wrap(bytes)
  return stamp .. bytes
end

local function unwrap(stored)
  return stored and string.sub(stored, 1, #stamp) == stamp and string.sub(stored, #stamp + 1)
end

