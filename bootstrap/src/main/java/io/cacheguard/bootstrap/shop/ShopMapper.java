package io.cacheguard.bootstrap.shop;

import org.mapstruct.Mapper;
import org.mapstruct.Mapping;
import org.mapstruct.MappingConstants.ComponentModel;
import org.mapstruct.MappingTarget;
import org.mapstruct.ReportingPolicy;

@Mapper(componentModel = ComponentModel.SPRING, unmappedTargetPolicy = ReportingPolicy.ERROR)
interface ShopMapper {

    Shop toShop(ShopEntity entity);

    @Mapping(target = "id", ignore = true)
    void overwrite(@MappingTarget ShopEntity entity, ShopDetails details);

    @Mapping(target = "id", ignore = true)
    ShopEntity toNewEntity(ShopDetails details);
}
