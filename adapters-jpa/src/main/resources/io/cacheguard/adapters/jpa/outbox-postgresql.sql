-- CacheGuard's outbox for PostgreSQL. Running it again changes nothing.

-- Invalidations that are committed and not yet delivered.
create table if not exists cacheguard_outbox (
  id         varchar(36)  collate "C" primary key,
  namespace  varchar(200) collate "C" not null,
  cache_name varchar(200) not null,
  key_format smallint     not null,
  key_texts  bytea        not null
);

create index if not exists cacheguard_outbox_namespace on cacheguard_outbox (namespace);

-- Until when some node may trust the store, in microseconds since 1970 on this database's clock.
create table if not exists cacheguard_stamp (
  namespace   varchar(200) collate "C" primary key,
  lasts_until bigint       not null
);
