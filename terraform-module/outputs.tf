output "kubeconfig" {
  description = "The admin credentials, for the Kubernetes and Helm providers. They are never stored."
  ephemeral   = true
  sensitive   = true
  value = {
    host                   = ephemeral.ovhkube_kubeconfig.this.host
    cluster_ca_certificate = ephemeral.ovhkube_kubeconfig.this.cluster_ca_certificate
    client_certificate     = ephemeral.ovhkube_kubeconfig.this.client_certificate
    client_key             = ephemeral.ovhkube_kubeconfig.this.client_key

    # OpenTofu's apply reuses an output that was wholly known in its plan, and would go on with revoked credentials.
    # This value is unknown in every plan.
    read_at = timestamp()
  }
}

output "contents" {
  description = "For replace_triggered_by, through a terraform_data. It is unknown in a plan that empties the cluster."
  value       = ovhkube_connection.this.contents
}

output "ca_fingerprint" {
  description = "The CA's SHA-256. It changes with each rotation, whoever made it."
  value       = ovhkube_connection.this.ca_fingerprint
}
