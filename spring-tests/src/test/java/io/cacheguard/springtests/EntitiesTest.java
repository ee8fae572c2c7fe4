package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;

import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PersistenceContext;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.annotation.Transactional;

class EntitiesTest {

    @AutoClose
    private static final Comparison JPA = Application.of(Owners.class, Entities.class)
            .withAutoConfiguration(HibernateJpaAutoConfiguration.class)
            .with("spring.jpa.hibernate.ddl-auto", "update")
            .compared();

    @Entity(name = "Owner")
    static class Owner implements Serializable {
        private static final long serialVersionUID = 1;

        @Id
        long id;

        String name;

        @OneToMany(mappedBy = "owner", cascade = CascadeType.ALL, orphanRemoval = true)
        List<Pet> pets = new ArrayList<>();
    }

    @Entity(name = "Pet")
    static class Pet implements Serializable {
        private static final long serialVersionUID = 1;

        @Id
        long id;

        String name;

        @ManyToOne(fetch = FetchType.LAZY)
        Owner owner;
    }

    @Configuration(proxyBeanMethods = false)
    static class Entities {
        @Bean
        PersistenceManagedTypes entities() {
            return PersistenceManagedTypes.of(Owner.class.getName(), Pet.class.getName());
        }
    }

    static class Owners {
        @PersistenceContext
        private EntityManager entities;

        @Cacheable("owners")
        @Transactional(readOnly = true)
        public Owner find(long id) {
            return entities.find(Owner.class, id);
        }

        @Cacheable("pets")
        @Transactional(readOnly = true)
        public Pet findPet(long id) {
            return entities.find(Pet.class, id);
        }

        @CacheEvict(cacheNames = "owners", key = "#id")
        @Transactional
        public void save(long id, Owner owner) {
            entities.merge(owner);
        }
    }

    @Test
    void savingAHitKeepsAChildThatWasAddedToItsUnloadedCollection() {
        JPA.check(always("Ann", List.of("Rex", "Tom"), "Anna"), run -> {
            JdbcClient database = run.fleet().database();
            database.sql("insert into owner (id, name) values (1, 'Ann')").update();
            database.sql("insert into pet (id, name, owner_id) values (11, 'Rex', 1)")
                    .update();
            run.first().bean(Owners.class).find(1);
            database.sql("insert into pet (id, name, owner_id) values (12, 'Tom', 1)")
                    .update();
            database.sql("update owner set name = 'not cached' where id = 1").update();

            Owner hit = run.first().bean(Owners.class).find(1);
            run.see(() -> hit.name);
            hit.name = "Anna";
            run.first().bean(Owners.class).save(1, hit);

            run.see(database.sql("select name from pet where owner_id = 1 order by id")
                    .query(String.class)::list);
            run.see(() -> run.second().bean(Owners.class).find(1).name);
        });
    }

    @Test
    void anEntityWithALazyParentIsCached() {
        JPA.check(always("Kit", "Kit"), run -> {
            JdbcClient database = run.fleet().database();
            database.sql("insert into owner (id, name) values (2, 'Bob')").update();
            database.sql("insert into pet (id, name, owner_id) values (21, 'Kit', 2)")
                    .update();
            run.first().bean(Owners.class).findPet(21);
            database.sql("update pet set name = 'not cached' where id = 21").update();

            run.see(() -> run.first().bean(Owners.class).findPet(21).name);
            run.see(() -> run.second().bean(Owners.class).findPet(21).name);
        });
    }
}
