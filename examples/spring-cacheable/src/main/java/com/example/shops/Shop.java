package com.example.shops;

public record Shop(long id, String name) {}
