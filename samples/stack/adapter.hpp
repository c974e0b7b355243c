#pragma once

#include <stack>

class StackTest {
 public:
  void Push(int x) { stack_.push(x); }
  int Pop() {
    const int top = stack_.top();
    stack_.pop();
    return top;
  }

 private:
  std::stack<int> stack_;
};
