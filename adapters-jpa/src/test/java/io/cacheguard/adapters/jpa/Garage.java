package io.cacheguard.adapters.jpa;

import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToOne;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Entities with subclasses, embeddables, collections and generated ids. */
final class Garage {

    static final List<Class<?>> CLASSES =
            List.of(Vehicle.class, Truck.class, Engine.class, Repair.class, Driver.class, Tool.class, Drill.class);

    private Garage() {}

    @Entity(name = "Vehicle")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Vehicle {
        @Id
        long id;

        String colour;

        Engine engine = new Engine();

        @ElementCollection
        Set<String> tags = new HashSet<>();

        @ManyToOne(fetch = FetchType.LAZY, cascade = CascadeType.PERSIST)
        Driver driver;
    }

    @Entity(name = "Truck")
    static class Truck extends Vehicle {
        int axles;
    }

    @Embeddable
    static class Engine {
        Integer power = 0;

        @ElementCollection
        List<Repair> repairs = new ArrayList<>();
    }

    @Embeddable
    static class Repair {
        int cost;
    }

    @Entity(name = "Driver")
    static class Driver {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        String name;
    }

    @Entity(name = "Tool")
    @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
    static class Tool {
        @Id
        long id;

        int weight;
    }

    @Entity(name = "Drill")
    static class Drill extends Tool {}
}
