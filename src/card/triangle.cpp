#include "card/triangle.hpp"

#include "numeric/threads.hpp"

namespace kriga::card {
namespace {

/// Half the rows, and where they are many a whole number of the tiles that BLAS works in.
Size rows_on_top(Size size) {
  constexpr Size tile = 128;
  return size < 2 * tile ? size / 2 : (size + tile) / (2 * tile) * tile;
}

}  // namespace

struct Triangle::Halves {
  Triangle top;
  Block side;
  Triangle bottom;

  Block upper(Block b) const { return b.some_rows(0, side.columns); }
  Block lower(Block b) const { return b.some_rows(side.columns, side.rows); }
  Block left(Block b) const { return b.some_columns(0, side.columns); }
  Block right(Block b) const { return b.some_columns(side.columns, side.rows); }
};

Triangle::Triangle(Card& card, double* data, Size size)
    : card_(&card),
      data_(data),
      size_(size),
      stride_(size <= card.properties().stored_side ? stride_for(size) : 0) {}

Triangle::Triangle(Card& card, Block square)
    : card_(&card), data_(square.data), size_(square.rows), stride_(square.stride) {}

Size Triangle::entries(const Card& card, Size size) {
  if (size <= card.properties().stored_side) return stride_for(size) * size;
  const Size top = rows_on_top(size);
  return entries(card, top) + stride_for(size - top) * top + entries(card, size - top);
}

Triangle::Halves Triangle::halves() const {
  const Size top = rows_on_top(size_);
  const Size rest = size_ - top;
  if (is_square()) {
    return {{*card_, square().part(0, 0, top, top)},
            square().part(top, 0, rest, top),
            {*card_, square().part(top, top, rest, rest)}};
  }
  const Block side{data_ + entries(*card_, top), rest, top, stride_for(rest)};
  return {{*card_, data_, top}, side, {*card_, side.data + side.stride * top, rest}};
}

void Triangle::for_each_block(const std::function<void(Size, Size, Block)>& visit,
                              Size first) const {
  if (is_square()) return visit(first, first, square());
  const Halves h = halves();
  h.top.for_each_block(visit, first);
  visit(first + h.top.size_, first, h.side);
  h.bottom.for_each_block(visit, first + h.top.size_);
}

void Triangle::product(double alpha, Block a, Form of_a, Block b, Form of_b, Block c) const {
  card_->gemm(alpha, a, of_a, b, of_b, c);
  const Size depth = of_a == Form::plain ? a.columns : a.rows;
  // After a hundredth of a second's work, the wait costs nothing.
  if (200 * static_cast<double>(c.rows * c.columns * depth) > card_->properties().flops)
    card_->wait();
  check_interrupt();
}

bool Triangle::factorize() const {
  if (is_square()) return card_->potrf(square());
  const Halves h = halves();
  if (!h.top.factorize()) return false;
  h.top.divide(h.side);
  h.bottom.add_gram(-1, h.side, Form::plain);
  return h.bottom.factorize();
}

void Triangle::solve(Block b, Size first) const {
  if (is_square()) {
    const Size count = size_ - first;
    return card_->trsm(From::left, square().part(first, first, count, count), Form::plain,
                       b.some_rows(first, count));
  }
  const Halves h = halves();
  if (const Size count = h.top.size_ - first; count > 0) {
    h.top.solve(h.upper(b), first);
    product(-1, h.side.some_columns(first, count), Form::plain, b.some_rows(first, count),
            Form::plain, h.lower(b));
  }
  h.bottom.solve(h.lower(b), std::max<Size>(first - h.top.size_, 0));
}

void Triangle::solve_transposed(Block b) const {
  if (is_square()) return card_->trsm(From::left, square(), Form::transposed, b);
  const Halves h = halves();
  h.bottom.solve_transposed(h.lower(b));
  product(-1, h.side, Form::transposed, h.lower(b), Form::plain, h.upper(b));
  h.top.solve_transposed(h.upper(b));
}

void Triangle::divide(Block b) const {
  if (is_square()) return card_->trsm(From::right, square(), Form::transposed, b);
  const Halves h = halves();
  h.top.divide(h.left(b));
  product(-1, h.left(b), Form::plain, h.side, Form::transposed, h.right(b));
  h.bottom.divide(h.right(b));
}

void Triangle::add_gram(double alpha, Block a, Form form) const {
  if (is_square()) return card_->syrk(alpha, a, form, square());
  const Halves h = halves();
  const bool plain = form == Form::plain;
  const Block first = plain ? h.upper(a) : h.left(a);
  const Block second = plain ? h.lower(a) : h.right(a);
  h.top.add_gram(alpha, first, form);
  product(alpha, second, form, first, plain ? Form::transposed : Form::plain, h.side);
  h.bottom.add_gram(alpha, second, form);
}

void Triangle::premultiply(double alpha, Block b) const {
  if (is_square()) return card_->trmm(From::left, alpha, square(), Form::plain, b);
  const Halves h = halves();
  h.bottom.premultiply(alpha, h.lower(b));
  product(alpha, h.side, Form::plain, h.upper(b), Form::plain, h.lower(b));
  h.top.premultiply(alpha, h.upper(b));
}

void Triangle::premultiply_transposed(Block b) const {
  if (is_square()) return card_->trmm(From::left, 1, square(), Form::transposed, b);
  const Halves h = halves();
  h.top.premultiply_transposed(h.upper(b));
  product(1, h.side, Form::transposed, h.lower(b), Form::plain, h.upper(b));
  h.bottom.premultiply_transposed(h.lower(b));
}

void Triangle::postmultiply(Block b) const {
  if (is_square()) return card_->trmm(From::right, 1, square(), Form::plain, b);
  const Halves h = halves();
  h.top.postmultiply(h.left(b));
  product(1, h.right(b), Form::plain, h.side, Form::plain, h.left(b));
  h.bottom.postmultiply(h.right(b));
}

void Triangle::multiply_add(Block b, Block c) const {
  if (is_square()) return card_->symm(square(), b, c);
  const Halves h = halves();
  h.top.multiply_add(h.upper(b), h.upper(c));
  product(1, h.side, Form::plain, h.upper(b), Form::plain, h.lower(c));
  product(1, h.side, Form::transposed, h.lower(b), Form::plain, h.upper(c));
  h.bottom.multiply_add(h.lower(b), h.lower(c));
}

void Triangle::invert() const {
  invert_factor();
  multiply_by_transpose();
}

void Triangle::invert_factor() const {
  if (is_small()) {
    const Array inverse = Array::zeros(*card_, size_, size_);
    card_->set(1, inverse.diagonal());
    solve(inverse);
    return card_->copy(inverse, square());
  }
  const Halves h = halves();
  h.top.invert_factor();
  h.bottom.invert_factor();
  h.top.postmultiply(h.side);
  h.bottom.premultiply(-1, h.side);
}

void Triangle::multiply_by_transpose() const {
  if (is_small()) {  // Its inverse has zeros above the diagonal.
    const Array factor(*card_, size_, size_);
    card_->copy(square(), factor);
    card_->set(0, square());
    return add_gram(1, factor, Form::transposed);
  }
  const Halves h = halves();
  h.top.multiply_by_transpose();
  h.top.add_gram(1, h.side, Form::transposed);
  h.bottom.premultiply_transposed(h.side);
  h.bottom.multiply_by_transpose();
}

}  // namespace kriga::card
