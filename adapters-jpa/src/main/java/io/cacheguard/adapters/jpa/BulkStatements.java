package io.cacheguard.adapters.jpa;

import java.lang.StackWalker.StackFrame;
import org.hibernate.query.sqm.mutation.spi.MultiTableHandler;
import org.hibernate.sql.exec.spi.JdbcMutationExecutor;

/**
 * Recognises bulk and native updates. Hibernate has no event for them but the auto-flush before every statement, which
 * names the tables. Only the code that asked for it tells an update from a query.
 */
final class BulkStatements {

    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private BulkStatements() {}

    /** Call it while handling an auto-flush event. */
    static boolean causedThisAutoFlush() {
        return STACK.walk(frames -> frames.dropWhile(frame -> !isAutoFlush(frame))
                        .dropWhile(BulkStatements::isAutoFlush)
                        .findFirst())
                .map(StackFrame::getDeclaringClass)
                .filter(caller -> JdbcMutationExecutor.class.isAssignableFrom(caller)
                        || MultiTableHandler.class.isAssignableFrom(caller))
                .isPresent();
    }

    private static boolean isAutoFlush(StackFrame frame) {
        return frame.getMethodName().equals("autoFlushIfRequired");
    }
}
