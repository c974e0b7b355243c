#include <cordon/model.hpp>

#include "models.hpp"

CORDON_FIELDS(TreeModel, keys);
CORDON_MODEL(TreeModel, cordon::rule<&TreeModel::Add>("Add(key)"), cordon::rule<&TreeModel::Remove>("Remove(key)"),
             cordon::observe<&TreeModel::Count>());

CORDON_FIELDS(QueueModel, items);
CORDON_MODEL(QueueModel, cordon::rule<&QueueModel::Push>("Push(item)"),
             cordon::rule<&QueueModel::Pop>("Pop()").when<&QueueModel::HasItems>(),
             cordon::rule<&QueueModel::Clear>("Clear()"), cordon::observe<&QueueModel::Count>());

CORDON_FIELDS(TableModel, values);
CORDON_MODEL(TableModel, cordon::rule<&TableModel::Put>("Put(key, value)"),
             cordon::rule<&TableModel::Erase>("Erase(key)"), cordon::rule<&TableModel::Get>("Get(key)"),
             cordon::observe<&TableModel::Count>());
