package io.cacheguard.spring.notes;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Note {

    @Id
    public int id;

    public String text;

    public static Note of(int id, String text) {
        Note note = new Note();
        note.id = id;
        note.text = text;
        return note;
    }
}
