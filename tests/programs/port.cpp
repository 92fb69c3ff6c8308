// The program of docs/checking-a-port.md: the embeddings and first self-attention of the model
// all-MiniLM-L6-v2, with a deliberate bug. It reads model.safetensors from the current directory.

#include <Eigen/Core>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Linear {
  Matrix weight;
  Eigen::RowVectorXf bias;

  Matrix operator()(const Matrix& x) const { return (x * weight.transpose()).rowwise() + bias; }
};

Matrix load(const std::string& name) {
  std::ifstream file("model.safetensors", std::ios::binary);
  int64_t length = 0;
  file.read(reinterpret_cast<char*>(&length), 8);
  std::string header(length, ' ');
  file.read(header.data(), length);
  const auto entry = nlohmann::json::parse(header).at(name);
  const auto& shape = entry.at("shape");
  Matrix values(shape.size() == 1 ? 1 : shape.front().get<int>(), shape.back().get<int>());
  file.seekg(entry.at("data_offsets").front().get<int64_t>(), std::ios::cur);
  file.read(reinterpret_cast<char*>(values.data()), 4 * values.size());
  return values;
}

Matrix embed(const std::vector<int>& tokens) {
  Matrix x = load("embeddings.word_embeddings.weight")(tokens, Eigen::all);
  x += load("embeddings.position_embeddings.weight").topRows(x.rows());
  x.rowwise() += load("embeddings.token_type_embeddings.weight").row(0);
  x.colwise() -= x.rowwise().mean();
  x.array().colwise() /= (x.array().square().rowwise().mean() + 1e-12F).sqrt();
  x.array().rowwise() *= load("embeddings.LayerNorm.weight").row(0).array();
  return x.rowwise() + load("embeddings.LayerNorm.bias").row(0);
}

int main() {
  std::map<std::string, Linear> attention;
  for (const std::string part : {"query", "key", "value"}) {
    const std::string name = "encoder.layer.0.attention.self." + part;
    attention[part] = {load(name + ".weight"), load(name + ".bias")};
  }
  const int heads = 12, size = 32;
  const Matrix x = embed({101, 2054, 2003, 1037, 23435, 1029, 102});
  const Matrix q = attention["query"](x), k = attention["key"](x), v = attention["value"](x);
  Matrix out(x.rows(), heads * size);
  for (int h = 0; h < heads; ++h) {
    Matrix scores = q.middleCols(h * size, size) * k.middleCols(h * size, size).transpose();
    scores = (scores / std::sqrt(float{size})).array().exp();
    scores.array().colwise() /= scores.rowwise().sum().array();
    out.middleCols(h * size, size) = scores * v.middleCols(h * heads, size);
  }
  return 0;  // break: end
}
