package io.cacheguard.bootstrap.shop;

import jakarta.persistence.LockModeType;
import java.util.Optional;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.repository.Repository;

/** Writes go through entities. A bulk statement does not say which shops it changed, and would clear the whole cache. */
interface ShopRepository extends Repository<ShopEntity, Long> {

    ShopEntity save(ShopEntity entity);

    /** Locks the row, so that no rival can come between the check and a change. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<ShopEntity> findForUpdateById(long id);

    void delete(ShopEntity entity);
}
