// A shop's checkout, whose discounts are Python files that other people write.  Usage: checkout [RULES_FOLDER]
//
// Each rule has an interpreter of its own, so one that fails, runs away or pries costs nothing but its own discount.
#include <imugi/imugi.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <set>

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

using Prices = std::map<std::string, int, std::less<>>;  // In cents.

struct Basket {
  std::map<std::string, int> quantities;
  bool is_member = false;
};

int price_of(const Prices& prices, std::string_view sku) {
  auto found = prices.find(sku);
  if (found == prices.end()) throw imugi::PythonError("KeyError", std::string(sku));
  return found->second;
}

int subtotal(const Prices& prices, const Basket& basket) {
  int sum = 0;
  for (const auto& [sku, quantity] : basket.quantities) sum += quantity * price_of(prices, sku);
  return sum;
}

// A rule's discount() gives None, or a reason and an amount.
using Discount = std::optional<std::pair<std::string, unsigned>>;

Discount apply_rule(const fs::path& rule, const Prices& prices, const Basket& basket) {
  imugi::Interpreter python({.memory_limit = 32 << 20, .limits = {.steps = 1'000'000, .time = 2s}});
  imugi::Module shop = python.module("shop");
  shop.def("unit_price", [&](std::string_view sku) { return price_of(prices, sku); }, {"sku"});
  shop.add_class<Basket>("Basket")
      .read_only("quantities", &Basket::quantities)
      .read_only("is_member", &Basket::is_member)
      .def("subtotal", [&](const Basket& self) { return subtotal(prices, self); });
  python.run_file(rule);
  return python.global("discount")(basket).as<Discount>();
}

}  // namespace

int main(int count, char** arguments) {
  const Prices prices = {{"tea", 450}, {"cup", 900}, {"honey", 725}};
  const Basket basket = {.quantities = {{"tea", 3}, {"honey", 1}}, .is_member = true};
  std::error_code error;
  fs::path folder = count > 1 ? arguments[1] : RULES_FOLDER;
  std::set<fs::path> rules(fs::directory_iterator(folder, error), {});
  if (error) {
    std::cerr << folder << ": " << error.message() << '\n';
    return 1;
  }

  int64_t total = subtotal(prices, basket);
  std::cout << "subtotal: " << total << '\n';
  for (const fs::path& rule : rules) {
    if (rule.extension() != ".py") continue;
    try {
      if (Discount discount = apply_rule(rule, prices, basket)) {
        total = std::max<int64_t>(total - discount->second, 0);
        std::cout << discount->first << ": -" << discount->second << '\n';
      }
    } catch (const imugi::Error& failure) {
      std::cout << "skipped " << rule.filename().native() << ": " << failure.what() << '\n';
    }
  }
  std::cout << "total: " << total << '\n';
}
