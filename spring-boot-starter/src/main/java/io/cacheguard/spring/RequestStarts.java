package io.cacheguard.spring;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** Tells when a web request begins, and so how old its open-in-view persistence context can be. */
final class RequestStarts implements Filter, Ordered {

    /** None if the application has replaced them. */
    private final @Nullable SpringTransactions transactions;

    RequestStarts(@Nullable SpringTransactions transactions) {
        this.transactions = transactions;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        // An asynchronous dispatch binds the context of the original request again.
        if (transactions == null || request.getDispatcherType() != DispatcherType.REQUEST) {
            chain.doFilter(request, response);
            return;
        }
        transactions.requestBegins();
        try {
            chain.doFilter(request, response);
        } finally {
            transactions.requestEnded();
        }
    }

    /** Ahead of any filter that opens a context. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
