apiVersion: v2
name: shop
description: A web shop, with a migration that runs before each release.
version: 0.1.0
