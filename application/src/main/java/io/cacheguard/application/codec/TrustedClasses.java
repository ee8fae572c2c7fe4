package io.cacheguard.application.codec;

import java.util.List;

/** The packages and classes that may stand where the declared type says nothing, and the loader that finds them. */
record TrustedClasses(List<String> names, ClassLoader loader) {

    TrustedClasses {
        names = names.stream().map(String::strip).toList();
    }

    boolean covers(Class<?> type) {
        String inPackage = type.getPackageName();
        return names.stream()
                .anyMatch(name ->
                        type.getName().equals(name) || inPackage.equals(name) || inPackage.startsWith(name + '.'));
    }
}
