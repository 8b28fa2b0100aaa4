# `kubecreds install-provider` writes this module. Declaring it rotates nothing.
module "demo" {
  source       = "./terraform.d/modules/kubecreds"
  address      = "module.demo"
  service_name = ovhkube_cluster.demo.service_name
  kube_id      = ovhkube_cluster.demo.id
  managed      = true
  after        = [ovhkube_node_pool.workers]
}

# replace_triggered_by can name a resource, but not a module's output.
resource "terraform_data" "contents" {
  input = module.demo.contents
}

provider "kubernetes" {
  host                   = module.demo.kubeconfig.host
  cluster_ca_certificate = module.demo.kubeconfig.cluster_ca_certificate
  client_certificate     = module.demo.kubeconfig.client_certificate
  client_key             = module.demo.kubeconfig.client_key
  config_path            = "/dev/null" # or the file that KUBE_CONFIG_PATH names is mixed in
}
