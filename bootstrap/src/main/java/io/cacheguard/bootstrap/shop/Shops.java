package io.cacheguard.bootstrap.shop;

import io.cacheguard.adapters.jpa.JpaKeys;
import io.cacheguard.adapters.jpa.JpaLoader;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * Reads shops through the guard and writes them to the database.
 *
 * <p>Reads take no transaction: a hit then needs no connection, and a miss is loaded for everyone. Writes need not call
 * the guard, since the loader reports each changed entity, whose key is invalidated with the commit.
 */
@Service
public class Shops {

    private final CacheGuard<Long, Shop> guard;
    private final ShopRepository repository;
    private final ShopMapper mapper;

    Shops(
            CacheGuards guards,
            EntityManagerFactory database,
            OriginLimit limit,
            ShopRepository repository,
            ShopMapper mapper) {
        this.guard = guards.define("shops", Long.class, Shop.class)
                .ttl(Duration.ofMinutes(30))
                .keyFilter(JpaKeys.of(database, ShopEntity.class, Long.class))
                .originLimit(limit)
                .build(JpaLoader.of(database, ShopEntity.class, Long.class, mapper::toShop));
        this.repository = repository;
        this.mapper = mapper;
    }

    public Answer<Shop> find(long id) {
        return guard.answer(id);
    }

    /** Returns one answer for each distinct id, in the order asked for. */
    public List<Answer<Shop>> findAll(List<Long> ids) {
        return List.copyOf(guard.answerAll(ids).values());
    }

    @Transactional
    public Shop create(ShopDetails details) {
        return mapper.toShop(repository.save(mapper.toNewEntity(details)));
    }

    /** Returns the shop as written, or nothing if there is none with this id. */
    @Transactional
    public Optional<Shop> replace(long id, ShopDetails details) {
        Optional<ShopEntity> row = repository.findForUpdateById(id);
        row.ifPresent(entity -> mapper.overwrite(entity, details));
        return row.map(mapper::toShop);
    }

    /** Returns whether there was a shop with this id. */
    @Transactional
    public boolean delete(long id) {
        Optional<ShopEntity> row = repository.findForUpdateById(id);
        row.ifPresent(repository::delete);
        return row.isPresent();
    }
}
