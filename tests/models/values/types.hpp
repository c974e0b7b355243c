#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

enum class Color : std::uint8_t { Red = 1, Green = 2, Blue = 4 };

struct Point {
  char mark = 'a';
  std::int64_t x = 0;
};

struct Everything {
  std::uint64_t large = 0;
  std::int8_t tiny = 0;
  double real = 0;
  std::string text;
  std::array<Color, 2> colors{Color::Red, Color::Red};
  std::vector<bool> flags;
  std::deque<Point> points;
  std::list<std::optional<int>> holes;
  std::multiset<int> bag;
  std::map<std::string, Point> places;
  std::multimap<int, float> weights;
  std::unordered_set<int> hashed;
  std::unordered_map<int, std::set<char>> nested;
  std::variant<int, std::string, Point> either;
  std::pair<bool, std::tuple<std::int16_t, unsigned>> couple;
  std::bitset<11> bits;
};

// This struct is both the model and the system under test.
struct Store {
  Everything kept;
  std::unordered_set<int> marks;

  Everything Swap(const Everything& value) {
    Everything before = kept;
    kept = value;
    return before;
  }
  void Mark(int x) { marks.insert(x); }
  std::string Echo(const std::string& text) const { return kept.text + text; }
  bool Split(int whole, int& half, int& count) const {
    half = whole / 2;
    count += static_cast<int>(marks.size()) + 1;
    return whole % 2 == 0;
  }
  int Paint(Point point, Color color) const { return static_cast<int>(point.x + kept.tiny) + static_cast<int>(color); }
};
