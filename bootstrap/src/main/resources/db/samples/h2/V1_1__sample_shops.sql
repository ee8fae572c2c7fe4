insert into shop (name, address, avg_price, score) values
    ('Harbour Noodle House', '12 Quay Street', 80, 4.5),
    ('Corner Bakery', '3 Mill Lane', 15, 4.8),
    ('Red Lantern Hotpot', '88 Market Road', 120, 4.6),
    ('Café Lumière', '7 Station Square', 35, 4.2),
    ('Green Leaf Tea Room', '21 Garden Walk', 28, 4.4),
    ('Old Town Grill', '5 Castle Hill', 150, 4.1),
    ('Sunrise Dumplings', '40 East Gate', 45, 4.7),
    ('Riverside Pizzeria', '9 Bridge Street', 60, 3.9),
    ('Night Market Skewers', '16 Canal Row', 50, 4.3),
    ('Hilltop Creamery', '2 Orchard Way', 12, 4.9);
