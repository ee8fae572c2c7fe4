package io.cacheguard.system.coherence;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.jpa.JpaWrites;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.system.Patience;
import jakarta.persistence.EntityManager;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** No write in these tests calls the guard. */
final class JpaInvalidationTest extends InvalidationContract {

    JpaInvalidationTest() {
        super(Application.Access.JPA);
    }

    @Test
    void anInsertEndsACachedAbsence() {
        Item item = new Item();
        item.id = unusedId();
        item.name = "new";
        Patience.soon().until(() -> b.names.answer(item.id).source() == Source.NEAR);

        commit(entities -> entities.persist(item));

        assertBothSettleOn(item.id, "new");
    }

    @Test
    void aChangeThatOnlyTheCommitFlushesInvalidatesItsKeyAndNoOther() {
        long id = cachedItem();
        long other = cachedItem();

        commit(entities -> entities.find(Item.class, id).name = "new");

        assertThat(b.names.answer(other).source()).isNotEqualTo(Source.ORIGIN);
        assertBothSettleOn(id, "new");
    }

    @Test
    void aTransactionReadsAChangeThatItHasNotFlushed() {
        long id = cachedItem();

        a.transaction().executeWithoutResult(status -> {
            a.entities().find(Item.class, id).name = "uncommitted";
            assertThat(a.name(id)).isEqualTo("uncommitted");
            status.setRollbackOnly();
        });

        assertBothSettleOn(id, "old");
    }

    @Test
    void aRemovalInvalidates() {
        long id = cachedItem();

        commit(entities -> entities.remove(entities.find(Item.class, id)));

        assertThat(b.names.get(id)).isEmpty();
        assertThat(a.names.get(id)).isEmpty();
    }

    @Test
    void aCacheWithALoaderOfItsOwnHearsOfWritesFromTheSourceThatItNames() {
        long id = cachedItem();
        CacheGuard<Long, String> own = a.define("own")
                .invalidatedBy(JpaWrites.of(a.entities().getEntityManagerFactory(), Item.class, Long.class))
                .build(key ->
                        Optional.of(a.sql.queryForObject("select name from item where id = ?", String.class, key)));
        Patience.soon().until(() -> own.answer(id).source() == Source.NEAR);

        commit(entities -> entities.find(Item.class, id).name = "new");

        assertThat(own.get(id)).contains("new");
    }

    @Test
    void aBulkUpdateInvalidates() {
        long id = cachedItem();

        commit(entities -> entities.createQuery("update Item set name = 'new' where id >= :id")
                .setParameter("id", id)
                .executeUpdate());

        assertBothSettleOn(id, "new");
    }

    @Test
    void aNativeUpdateInvalidates() {
        long id = cachedItem();

        commit(entities -> entities.createNativeQuery("update item set name = 'new' where id >= :id")
                .setParameter("id", id)
                .executeUpdate());

        assertBothSettleOn(id, "new");
    }

    @Test
    void aChangeThatOnlyTheCommitFlushesGoesThroughTheOutboxWhenItsWriterIsCutOff() {
        long id = cachedItem();
        a.redisLink.refuse();

        commit(entities -> entities.find(Item.class, id).name = "new");

        assertThat(b.name(id)).isEqualTo("new");
    }

    private void commit(Consumer<EntityManager> work) {
        a.transaction().executeWithoutResult(status -> work.accept(a.entities()));
    }
}
