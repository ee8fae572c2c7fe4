package io.cacheguard.system.annotations;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;

@Entity
class Item {
    @Id
    long id;

    String name;

    @ElementCollection
    List<String> labels;
}
