-- CacheGuard's outbox for H2. Running it again changes nothing.

-- Invalidations that are committed and not yet delivered. H2 counts some characters twice, hence 400 for 200.
create table if not exists cacheguard_outbox (
  id         varchar(36)                primary key,
  namespace  varchar_casesensitive(400) not null,
  cache_name varchar_casesensitive(400) not null,
  key_format smallint                   not null,
  key_texts  varbinary(200000)          not null
);

create index if not exists cacheguard_outbox_namespace on cacheguard_outbox (namespace);

-- Until when some node may trust the store, in microseconds since 1970 on this database's clock.
create table if not exists cacheguard_stamp (
  namespace   varchar_casesensitive(400) primary key,
  lasts_until bigint                     not null
);
