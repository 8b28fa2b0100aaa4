# Replace this file with your release's own requests:
#   oc adm release extract --credentials-requests --cloud=nutanix --to=requests <release image>
apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata: { name: machine-api }
spec:
  providerSpec: { apiVersion: cloudcredential.openshift.io/v1, kind: NutanixProviderSpec }
  secretRef: { namespace: openshift-machine-api, name: nutanix-credentials }
---
apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata: { name: cloud-controller-manager }
spec:
  providerSpec: { apiVersion: cloudcredential.openshift.io/v1, kind: NutanixProviderSpec }
  secretRef: { namespace: openshift-cloud-controller-manager, name: nutanix-credentials }
