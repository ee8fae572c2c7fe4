package io.cacheguard.system.annotations;

import jakarta.persistence.EntityManager;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** A service that caches with annotations alone. Tests hook into a method once it has been to the database. */
@CacheConfig("names")
class Items {
    private final JdbcTemplate sql;
    private final EntityManager entities;

    Items(JdbcTemplate sql, EntityManager entities) {
        this.sql = sql;
        this.entities = entities;
    }

    @Cacheable(key = "#id")
    public String name(long id, UnaryOperator<String> hook) {
        return hook.apply(row(id));
    }

    @Cacheable(key = "#id")
    @Transactional(readOnly = true)
    public String nameInTransaction(long id) {
        return row(id);
    }

    /** Runs the hook before it asks for a connection. */
    @Cacheable(key = "#id")
    public String nameAfter(long id, Runnable hook) {
        hook.run();
        return row(id);
    }

    @Cacheable(cacheNames = "brief", key = "#id")
    public String briefName(long id, UnaryOperator<String> hook) {
        return hook.apply(row(id));
    }

    @Cacheable(cacheNames = "items", key = "#id")
    public Item item(long id, Function<EntityManager, Item> query) {
        return query.apply(entities);
    }

    @CacheEvict(
            cacheNames = {"names", "brief"},
            key = "#id")
    @Transactional
    public void rename(long id, String name) {
        update(id, name);
    }

    @CacheEvict(allEntries = true)
    public void renameAndClear(long id, String name) {
        update(id, name);
    }

    @CachePut(key = "#id")
    public String save(long id, String name, UnaryOperator<String> hook) {
        update(id, name);
        return hook.apply(name);
    }

    @CachePut(key = "#id")
    @Transactional
    public String saveInTransaction(long id, String name) {
        update(id, name);
        return name;
    }

    @CacheEvict
    public void forget(Object key) {}

    @Transactional(isolation = Isolation.REPEATABLE_READ)
    public void writing(Runnable work) {
        takeSnapshot();
        work.run();
    }

    @Transactional(isolation = Isolation.REPEATABLE_READ, readOnly = true)
    public void reading(Runnable work) {
        takeSnapshot();
        work.run();
    }

    private void takeSnapshot() {
        sql.execute("select count(*) from item");
    }

    private String row(long id) {
        return sql.queryForObject("select name from item where id = ?", String.class, id);
    }

    private void update(long id, String name) {
        sql.update("update item set name = ? where id = ?", name, id);
    }
}
