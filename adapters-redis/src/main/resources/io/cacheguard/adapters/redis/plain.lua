-- How a single master stores entries and tickets: as they are, since the roster beside them tells when it is replaced.
local function wrap(bytes)
  return bytes
end
local unwrap = wrap

