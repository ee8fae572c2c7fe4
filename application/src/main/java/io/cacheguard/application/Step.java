package io.cacheguard.application;

/** What a read has to do next for one key. */
sealed interface Step {

    /** Take the read path from its start. */
    record Look() implements Step {}

    /** Nothing: it has its answer, or does without one. */
    record Done() implements Step {}

    /** Decode this entry. */
    record Hit(Entry entry) implements Step {}

    /** Decode this expired entry, and perhaps start its refresh. */
    record Stale(Entry entry, boolean refresh) implements Step {}

    /** Answer that there is no such key, as the key filter says. */
    record Refused() implements Step {}

    /** Wait for the flight's outcome. */
    record Follow(Flight flight) implements Step {}

    /** Wait for the flight to end, and look again: its load may have begun before a write that this read must see. */
    record Queue(Flight flight) implements Step {}

    /** Run the loader. */
    sealed interface Load extends Step {}

    /** For everyone on the flight. */
    record Lead(Flight flight) implements Load {}

    /** For this caller only. */
    record LoadAlone() implements Load {}

    /** For this caller, and for the store once the caller's transaction has committed. */
    record LoadForCommit(Grant grant, UnitOfWork work) implements Load {}
}
