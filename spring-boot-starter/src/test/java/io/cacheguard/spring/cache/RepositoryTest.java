package io.cacheguard.spring.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.spring.CacheVerdict;
import io.cacheguard.spring.CacheVerdicts;
import io.cacheguard.spring.notes.Note;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** Annotations on a Spring Data interface, whose implementation is generic. */
final class RepositoryTest {
    @CacheConfig("notes")
    interface CachedNotes extends JpaRepository<Note, Integer> {
        @Override
        @Cacheable
        Optional<Note> findById(Integer id);

        @Override
        @Cacheable("pages")
        Page<Note> findAll(Pageable page);

        @Cacheable("by-text")
        List<Note> findByText(String text);

        @Override
        @Caching(
                put = @CachePut(key = "#result.id"),
                evict =
                        @CacheEvict(
                                cacheNames = {"pages", "by-text"},
                                allEntries = true))
        <S extends Note> S save(S note);
    }

    @EnableJpaRepositories(basePackageClasses = RepositoryTest.class, considerNestedRepositories = true)
    @EntityScan(basePackageClasses = Note.class)
    static class Repositories {}

    @Test
    void itsQueriesAreCachedUntilItSaves() {
        Starter.local()
                .withUserConfiguration(Repositories.class)
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        HibernateJpaAutoConfiguration.class,
                        TransactionAutoConfiguration.class))
                .run(context -> {
                    assertThat(context.getBean(CacheVerdicts.class).list())
                            .hasSize(3)
                            .allMatch(CacheVerdict::guarded);
                    CachedNotes notes = context.getBean(CachedNotes.class);
                    notes.save(Note.of(1, "old"));
                    assertThat(texts(notes, "old")).containsOnly("old");
                    notes.saveAndFlush(Note.of(1, "unannounced"));
                    assertThat(texts(notes, "old")).hasSize(3).containsOnly("old");

                    notes.save(Note.of(1, "new"));

                    assertThat(texts(notes, "new")).hasSize(3).containsOnly("new");
                    assertThat(notes.findByText("old")).isEmpty();
                });
    }

    private static List<String> texts(CachedNotes notes, String text) {
        return Stream.of(
                        notes.findById(1).stream(),
                        notes.findAll(PageRequest.of(0, 5)).stream(),
                        notes.findByText(text).stream())
                .flatMap(found -> found.map(note -> note.text))
                .toList();
    }
}
