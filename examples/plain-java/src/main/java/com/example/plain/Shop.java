package com.example.plain;

record Shop(long id, String name) {}
