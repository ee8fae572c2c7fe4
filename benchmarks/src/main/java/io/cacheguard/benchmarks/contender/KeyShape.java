package io.cacheguard.benchmarks.contender;

/** The type of key by which a shop is asked for. */
public enum KeyShape {
    NUMBER(Long.class),
    TEXT(String.class),
    COMPOSITE(ShopKey.class);

    private static final String PREFIX = "harbour-district/shop-";

    /** The peers put a key's {@code toString} in Redis, so it is as short as a careful user would make it. */
    record ShopKey(String tenant, int region, long id) {
        @Override
        public String toString() {
            return tenant + ':' + region + ':' + id;
        }
    }

    final Class<?> type;

    KeyShape(Class<?> type) {
        this.type = type;
    }

    /** Makes a new key, as each request to an application would. */
    public Object key(long id) {
        return switch (this) {
            case NUMBER -> id;
            case TEXT -> PREFIX + id;
            case COMPOSITE -> new ShopKey("harbour", 7, id);
        };
    }

    long id(Object key) {
        return switch (this) {
            case NUMBER -> (Long) key;
            case TEXT -> Long.parseLong(((String) key).substring(PREFIX.length()));
            case COMPOSITE -> ((ShopKey) key).id();
        };
    }
}
