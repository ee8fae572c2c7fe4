-- CacheGuard's outbox for MySQL and MariaDB. Running it again changes nothing.
-- Keep the binary collation: the default ones ignore case and accents, and would merge namespaces.

-- Invalidations that are committed and not yet delivered.
create table if not exists cacheguard_outbox (
  id         varchar(36)  primary key,
  namespace  varchar(200) not null,
  cache_name varchar(200) not null,
  key_format smallint     not null,
  key_texts  mediumblob   not null,
  index cacheguard_outbox_namespace (namespace)
) engine = InnoDB, row_format = dynamic, character set utf8mb4 collate utf8mb4_bin;

-- Until when some node may trust the store, in microseconds since 1970 on this database's clock.
create table if not exists cacheguard_stamp (
  namespace   varchar(200) primary key,
  lasts_until bigint       not null
) engine = InnoDB, row_format = dynamic, character set utf8mb4 collate utf8mb4_bin;
