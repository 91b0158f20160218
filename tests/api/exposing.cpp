// C++ functions and classes in Python.
#include <map>

#include "helpers.h"

namespace {

using imugi::Interpreter;

int twice(int number) noexcept { return 2 * number; }

struct Account {
  explicit Account(std::string owner, std::optional<int> opening = {})
      : owner(std::move(owner)), balance(opening.value_or(0)) {}
  void deposit(int amount) { balance += amount; }
  bool covers(int amount) const { return balance >= amount; }
  const std::string owner;
  int balance;
};

struct Sealed {};

void expose_bank(Interpreter& python) {
  imugi::Module bank = python.module("bank");
  bank.add_class<Account>("Account")
      .constructor<std::string, std::optional<int>>({"owner", "opening"})
      .def("deposit", &Account::deposit, {"amount"})
      .def("covers", &Account::covers)
      .def("__repr__", [](const Account& account) { return "<" + account.owner + ">"; })
      .property("is_empty", [](const Account& account) { return account.balance == 0; })
      .field("owner", &Account::owner)
      .field("balance", &Account::balance);
  bank.add_class<Sealed>("Sealed");
  bank.def("empty", [](Account& account) { return std::exchange(account.balance, 0); });
  python.run("from bank import *");
}

TEST(Functions, TakeAnyCallable) {
  Interpreter python;
  python.module("host.tools")
      .def("twice", twice)
      .def("count", [count = std::make_unique<int>(0)]() mutable { return ++*count; })
      .def("greet",
           [](std::string_view name, const std::optional<std::string>& mark) {
             return std::string(name) + mark.value_or(".");
           },
           {"name", "mark"})
      .def("sum", [](int a, int b, int c, int d, int e, int f) { return a + b + c + d + e + f; })
      .def("nothing", [] {})
      .set("VERSION", 3);
  python.run("from host.tools import *");
  EXPECT_EQ(
      python
          .eval("twice(4), count(), count(), greet('a'), greet(mark='!', name='b'), sum(*range(6)), nothing(), VERSION")
          .repr(),
      "(8, 1, 2, 'a.', 'b!', 15, None, 3)");
  EXPECT_EQ(complaint_of(python, "twice('4')"), "TypeError: twice() argument 1: expected int, got str");
  EXPECT_EQ(error_of(python, "twice(1 << 40)").type(), "OverflowError");
  EXPECT_EQ(complaint_of(python, "twice(1, 2)"), "TypeError: twice() takes at most 1 argument (2 given)");
  EXPECT_EQ(complaint_of(python, "greet()"), "TypeError: greet() missing required argument 'name'");
  EXPECT_EQ(complaint_of(python, "greet('a', 1)"), "TypeError: greet() argument 'mark': expected str, got int");
  EXPECT_EQ(complaint_of(python, "greet('a', name='b')"), "TypeError: greet() got multiple values for argument 'name'");
  EXPECT_EQ(complaint_of(python, "twice(number=1)"), "TypeError: twice() got an unexpected keyword argument 'number'");
  EXPECT_THROW(python.module("host").def("twice", twice, {"one", "two"}), imugi::UsageError);
}

TEST(Functions, CallBackAndForth) {
  Interpreter python;
  python.set_global("apply", [](const std::function<int(int)>& function, int number) { return function(number) + 1; });
  EXPECT_EQ(python.eval("apply(lambda n: apply(abs, n), -5)").as<int>(), 7);
  EXPECT_EQ(error_of(python, "def dive(n): return apply(dive, n)\ndive(0)").type(), "RecursionError");
  python.run(
      "mine = KeyError('mine')\ndef fail(n): raise mine\ntry: apply(fail, 0)\nexcept KeyError as error: seen = error");
  EXPECT_TRUE(python.eval("seen is mine").as<bool>());
}

TEST(Functions, TurnTheirExceptionsIntoPythons) {
  const std::pair<std::function<void()>, const char*> cases[] = {
      {[] { throw std::out_of_range("far"); }, "IndexError: far"},
      {[] { throw std::invalid_argument("bad"); }, "ValueError: bad"},
      {[] { throw std::overflow_error("big"); }, "OverflowError: big"},
      {[] { throw std::bad_alloc(); }, "MemoryError"},
      {[] { throw std::runtime_error("odd \xff"); }, "RuntimeError: odd \xef\xbf\xbd"},
      {[] { throw imugi::PythonError("KeyError", "sku"); }, "KeyError: 'sku'"},
      {[] { throw imugi::PythonError("Unknown", "text"); }, "RuntimeError: Unknown: text"},
      {[] { throw std::system_error(ENOENT, std::generic_category()); },
       "FileNotFoundError: [Errno 2] No such file or directory"},
      {[] { throw 5; }, "RuntimeError: the host threw something that is not a std::exception"},
  };
  Interpreter python;
  for (const auto& [function, expected] : cases) {
    python.set_global("fail", function);
    EXPECT_EQ(complaint_of(python, "fail()"), expected);
  }
}

TEST(Classes, HaveConstructorsMethodsAndFields) {
  Interpreter python;
  expose_bank(python);
  python.run("mine = Account('ann', opening=5)\nmine.deposit(amount=2)\nmine.balance += 3");
  EXPECT_EQ(python.eval("mine, mine.owner, mine.covers(10), mine.is_empty, empty(mine), mine.is_empty, Account").repr(),
            "(<ann>, 'ann', True, False, 10, True, <class 'bank.Account'>)");
  EXPECT_EQ(error_of(python, "mine.owner = 'bob'").type(), "AttributeError");
  EXPECT_EQ(error_of(python, "mine.balanse = 1").type(), "AttributeError");
  EXPECT_EQ(complaint_of(python, "Sealed()"), "TypeError: cannot create 'Sealed' instances");
}

TEST(Classes, ShareOrCopyTheirObjects) {
  Interpreter python;
  expose_bank(python);
  auto shared = std::make_shared<Account>("ann");
  python.set_global("shared", shared);
  python.set_global("copied", *shared);
  python.run("shared.deposit(1); copied.deposit(10)");
  EXPECT_EQ(shared->balance, 1);
  EXPECT_EQ(python.global("copied").as<Account>().balance, 10);
  EXPECT_EQ(python.global("shared").as<std::shared_ptr<Account>>(), shared);
  python.run("del shared");
  EXPECT_EQ(shared.use_count(), 1);
  struct Unexposed {};
  EXPECT_THROW(python.make(Unexposed{}), imugi::ConversionError);
}

TEST(Classes, NeverMistakeOneObjectForAnother) {
  Interpreter python;
  expose_bank(python);
  python.set_global("sealed", Sealed{});
  python.run("class Savings(Account):\n def __init__(self, calls):\n  if calls: super().__init__('bob')");
  EXPECT_TRUE(python.eval("Savings(True).is_empty").as<bool>());
  EXPECT_EQ(complaint_of(python, "empty(Savings(False))"),
            "TypeError: empty() argument 1: Account.__init__() has not been called");
  EXPECT_EQ(complaint_of(python, "Account.covers(sealed, 1)"),
            "TypeError: covers() argument 'self': expected Account, got Sealed");
  for (const char* source :
       {"Account.__init__(sealed, 'a')", "Account.__init__(5, 'a')", "sealed.__class__ = Account; empty(sealed)"})
    EXPECT_EQ(error_of(python, source).type(), "TypeError") << source;
}

}  // namespace
