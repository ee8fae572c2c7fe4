-- The replication id changes with every restart and failover, either of which can bring deleted keys back.
local server = string.match(redis.call('INFO', 'replication'), 'master_replid:(%w+)')
