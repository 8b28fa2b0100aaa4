apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: featureflags.shop.example.com
spec:
  group: shop.example.com
  scope: Namespaced
  names: { kind: FeatureFlag, plural: featureflags }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [enabled]
              properties:
                enabled: { type: boolean }
                clusterId: { type: string }
