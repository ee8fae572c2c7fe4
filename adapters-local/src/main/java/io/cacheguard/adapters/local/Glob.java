package io.cacheguard.adapters.local;

/** Matches text as Redis matches keys: with {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]} and a backslash to escape. */
record Glob(String pattern) {

    private static final int NO_MATCH = -1;

    /** Goes back only to the last star, so the time is at most the product of the two lengths. */
    boolean matches(String text) {
        int at = 0;
        int afterStar = NO_MATCH;
        int starredUpTo = 0;
        for (int i = 0; i < text.length(); ) {
            if (pattern.startsWith("*", at)) {
                afterStar = ++at;
                starredUpTo = i;
                continue;
            }
            at = consume(at, text.charAt(i++));
            if (at == NO_MATCH) {
                if (afterStar == NO_MATCH) {
                    return false;
                }
                at = afterStar;
                i = ++starredUpTo;
            }
        }
        return pattern.substring(at).chars().allMatch(rest -> rest == '*');
    }

    /** Returns where the next element of the pattern begins, if the one at the index matches the character. */
    private int consume(int at, char c) {
        if (at == pattern.length()) {
            return NO_MATCH;
        }
        char element = pattern.charAt(at);
        if (element == '[') {
            return consumeSet(at + 1, c);
        }
        if (element == '\\' && at + 1 < pattern.length()) {
            return pattern.charAt(at + 1) == c ? at + 2 : NO_MATCH;
        }
        return element == '?' || element == c ? at + 1 : NO_MATCH;
    }

    /** A set without its closing bracket ends with the pattern. */
    private int consumeSet(int start, char c) {
        boolean negated = pattern.startsWith("^", start);
        boolean found = false;
        int at = negated ? start + 1 : start;
        while (at < pattern.length() && pattern.charAt(at) != ']') {
            char first = pattern.charAt(at);
            if (first == '\\' && at + 1 < pattern.length()) {
                found |= pattern.charAt(at + 1) == c;
                at += 2;
            } else if (at + 2 < pattern.length() && pattern.charAt(at + 1) == '-') {
                char last = pattern.charAt(at + 2);
                found |= c >= Math.min(first, last) && c <= Math.max(first, last);
                at += 3;
            } else {
                found |= first == c;
                at++;
            }
        }
        return found != negated ? Math.min(at + 1, pattern.length()) : NO_MATCH;
    }
}
