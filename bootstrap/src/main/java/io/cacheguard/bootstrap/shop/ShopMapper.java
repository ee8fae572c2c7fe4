package io.cacheguard.bootstrap.shop;

import org.mapstruct.Mapper;
import org.mapstruct.Mapping;
import org.mapstruct.MappingConstants.ComponentModel;
import org.mapstruct.ReportingPolicy;

@Mapper(componentModel = ComponentModel.SPRING, unmappedTargetPolicy = ReportingPolicy.ERROR)
interface ShopMapper {

    Shop toShop(ShopEntity entity);

    Shop toShop(long id, ShopDetails details);

    @Mapping(target = "id", ignore = true)
    ShopEntity toNewEntity(ShopDetails details);
}
