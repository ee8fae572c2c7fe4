package io.cacheguard.adapters.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.hibernate.Hibernate;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What two nodes make of values that Hibernate's proxies and lazy collections are part of. */
final class EntitiesAsValuesTest {

    @Entity(name = "Team")
    static class Team {
        @Id
        long id;

        String name;

        @ElementCollection
        Set<String> colours = new HashSet<>();

        @ManyToOne(fetch = FetchType.LAZY)
        Team parent;

        @OneToMany(mappedBy = "parent", fetch = FetchType.EAGER)
        List<Team> children = new ArrayList<>();

        String name() {
            return name;
        }
    }

    private static final long ALONE = 1;
    private static final long PARENT = 2;
    private static final long CHILD = 3;

    @AutoClose
    private static final EntityManagerFactory DATABASE = new HibernatePersistenceConfiguration("teams")
            .managedClass(Team.class)
            .jdbcUrl("jdbc:h2:mem:teams;DB_CLOSE_DELAY=-1")
            .property("hibernate.hbm2ddl.auto", "create-only")
            .createEntityManagerFactory();

    private final LocalStore store = new LocalStore();
    private final LocalLocks locks = new LocalLocks();
    private final List<String> refusals = new CopyOnWriteArrayList<>();

    @AutoClose
    private final CacheGuards first = node();

    @AutoClose
    private final CacheGuards second = node();

    @AutoClose
    private final EntityManager session = DATABASE.createEntityManager();

    @BeforeAll
    static void fillTables() {
        DATABASE.runInTransaction(setUp -> {
            persist(setUp, ALONE, null);
            persist(setUp, CHILD, persist(setUp, PARENT, null));
        });
    }

    @Test
    void aLazyCollectionThatWasLoadedArrivesAsAPlainOne() {
        Team team = detached(ALONE, found -> Hibernate.initialize(found.colours));

        assertArrives(team);
    }

    @Test
    void aLazyCollectionInAnOpenSessionIsLoadedAndArrives() {
        Team team = session.find(Team.class, ALONE);
        assertThat(Hibernate.isInitialized(team.colours)).isFalse();

        assertArrives(team);
    }

    @Test
    void aLazyCollectionThatCanNoLongerBeLoadedIsRefused() {
        assertRefused(detached(ALONE, found -> {}), "value.colours", "LazyInitializationException");
    }

    @Test
    void aProxyIsRefusedWithoutBeingLoaded() {
        Team proxy = session.getReference(Team.class, ALONE);

        assertRefused(proxy, "proxies are never cached");
        assertThat(Hibernate.isInitialized(proxy)).isFalse();
    }

    @Test
    void aLoadedProxyIsRefusedSinceItsOwnFieldsAreEmpty() {
        Team proxy = session.getReference(Team.class, ALONE);
        assertThat(proxy.name()).isEqualTo("s3cret");

        assertRefused(proxy, "proxies are never cached");
    }

    @Test
    void aProxyInAFieldIsRefusedByThatFieldsName() {
        assertRefused(session.find(Team.class, CHILD), "value.parent", "proxies are never cached");
    }

    @Test
    void anAssociationInBothDirectionsArrives() {
        teams(first, session.find(Team.class, PARENT)).get(1L);
        Team copy = teams(second, new Team()).get(1L).orElseThrow();

        assertThat(copy.children)
                .singleElement()
                .extracting(child -> child.parent)
                .isSameAs(copy);
    }

    private void assertArrives(Team team) {
        teams(first, team).get(1L);

        Team copy = teams(second, new Team()).get(1L).orElseThrow();

        assertThat(copy.name).isEqualTo("s3cret");
        assertThat(copy.colours).containsExactlyInAnyOrder("red", "white").isInstanceOf(HashSet.class);
        assertThat(copy.children).isEmpty();
        assertThat(refusals).isEmpty();
    }

    private void assertRefused(Team team, String... reason) {
        assertThat(teams(first, team).get(1L)).containsSame(team);

        assertThat(refusals).singleElement().asString().contains(reason).doesNotContain("s3cret");
        assertThat(teams(second, new Team()).answer(1L).source()).isEqualTo(Source.ORIGIN);
    }

    private static CacheGuard<Long, Team> teams(CacheGuards node, Team loaded) {
        return node.define("teams", Long.class, Team.class).build(id -> Optional.of(loaded));
    }

    private CacheGuards node() {
        return CacheGuards.builder(store, locks)
                .listener(event -> {
                    if (event instanceof CacheEvent.ValueRefused refused) {
                        refusals.add(refused.reason().getMessage());
                    }
                })
                .build();
    }

    private static Team detached(long id, Consumer<Team> whileOpen) {
        return DATABASE.callInTransaction(open -> {
            Team team = open.find(Team.class, id);
            whileOpen.accept(team);
            return team;
        });
    }

    private static Team persist(EntityManager setUp, long id, Team parent) {
        Team team = new Team();
        team.id = id;
        team.name = "s3cret";
        team.colours.addAll(List.of("red", "white"));
        team.parent = parent;
        setUp.persist(team);
        return team;
    }
}
