package io.cacheguard.spring.notes;

import org.springframework.data.repository.CrudRepository;

public interface Notes extends CrudRepository<Note, Integer> {}
