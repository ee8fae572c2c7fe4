package io.cacheguard.adapters.jpa;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import java.util.List;

/** Entities with each kind of id. */
final class Library {

    static final List<Class<?>> CLASSES =
            List.of(Author.class, Book.class, Copy.class, Loan.class, Keyed.class, Review.class, Place.class);

    private Library() {}

    @Entity(name = "Author")
    @Cacheable
    static class Author {
        @Id
        long id;

        String name;

        Author() {}

        Author(long id, String name) {
            this.id = id;
            this.name = name;
        }

        String name() {
            return name;
        }
    }

    @Entity(name = "Book")
    static class Book {
        @Id
        String isbn;

        @ManyToOne(fetch = FetchType.LAZY)
        Author author;
    }

    @Embeddable
    record Place(int shelf, String slot) {}

    @Entity(name = "BookCopy")
    static class Copy {
        @EmbeddedId
        Place place;

        String title;
    }

    record LoanId(long reader, String isbn) {}

    @Entity(name = "Loan")
    @IdClass(LoanId.class)
    static class Loan {
        @Id
        long reader;

        @Id
        String isbn;

        int weeks;
    }

    @MappedSuperclass
    abstract static class Keyed<K> {
        @Id
        K id;
    }

    @Entity(name = "Review")
    static class Review extends Keyed<Integer> {
        @Lob
        String body;
    }
}
